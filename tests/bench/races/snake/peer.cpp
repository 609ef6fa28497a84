// BFS over (head, 2 bits a joint) with a flat bit table.
#include <bits/stdc++.h>
using namespace std;
typedef unsigned long long U;
int main(){int R,C; scanf("%d %d",&R,&C); int W=C+2; vector<char> g((R+3)*W,0); for(int i=1;i<=R;i++) scanf("%s",&g[i*W+1]);
  int p[9]={},n=0,D[4]={1,-1,W,-W}; for(int i=0;i<(int)g.size();i++) if(g[i]>='a') p[g[i]-'a']=i,n++,g[i]='.';
  int B=2*(n-1),M=(1<<B)-1; U s=(U)p[0]<<B; for(int i=1;i<n;i++) s|=(find(D,D+4,p[i]-p[i-1])-D)<<2*(i-1);
  vector<bool> seen((U)g.size()<<B); vector<U> a{s},b; seen[s]=1;
  for(int d=1;!a.empty();d++,a.swap(b),b.clear()) for(U u:a){p[1]=u>>B; for(int i=1;i<n;i++) p[i+1]=p[i]+D[u>>2*(i-1)&3];
    for(int k=0;k<4;k++){int h=p[0]=p[1]+D[k]; if(!g[h]||g[h]=='#'||find(p+1,p+n+1,h)!=p+n+1) continue;
      int low=*max_element(p,p+n),o=0;
      for(;;o+=W){ if(low+o>=(R+1)*W){o=-1;break;} if(g[h+o]=='E'){printf("%d\n",d);return 0;}
        bool rest=0; for(int i=0;i<n;i++) rest|=g[p[i]+o+W]=='#'; if(rest) break;}
      if(o<0) continue; U v=(U)(h+o)<<B|((u<<2|(k^1))&M); if(!seen[v]) seen[v]=1,b.push_back(v);}}
  puts("-1");}
