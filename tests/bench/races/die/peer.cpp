#include <bits/stdc++.h>
using namespace std;
int main(){int R,C; scanf("%d %d",&R,&C); int W=C+2; vector<char> g((R+2)*W+1,0); vector<unsigned> seen(g.size());
  for(int i=1;i<=R;i++) scanf("%s",&g[i*W+1]);
  vector<array<int,3>> o{{1,2,3}}; int nx[24][4],top[24];
  for(size_t i=0;i<o.size();i++){auto [t,n,e]=o[i]; top[i]='0'+t; array<int,3> z[4]={{7-n,t,e},{n,7-t,e},{7-e,n,t},{e,n,7-t}};
    for(int k=0;k<4;k++){size_t j=find(o.begin(),o.end(),z[k])-o.begin(); if(j==o.size()) o.push_back(z[k]); nx[i][k]=j;}}
  int s=find(g.begin(),g.end(),'S')-g.begin(),t=find(g.begin(),g.end(),'G')-g.begin(),D[4]={-W,W,1,-1}; g[s]=g[t]='.';
  vector<int> a{s*32},b; seen[s]=1;
  for(int d=0;!a.empty();d++,a.swap(b),b.clear()) for(int u:a){int p=u>>5,f=u&31;
    // cppcheck-suppress uninitvar
    if(p==t&&top[f]=='1'){printf("%d\n",d);return 0;}
    for(int k=0;k<4;k++){int v=p+D[k],h=nx[f][k]; if((g[v]=='.'||g[v]==top[h])&&!(seen[v]>>h&1)) seen[v]|=1<<h,b.push_back(v*32+h);}}
  puts("-1");}
