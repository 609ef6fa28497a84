#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int main() {
  int m;
  cin >> m;
  vector<int> g[9];
  while (m--) {
    int u, v;
    cin >> u >> v;
    u--;
    v--;
    g[u].push_back(v);
    g[v].push_back(u);
  }
  string s(9, '9');
  for (int j = 0; j < 8; j++) {
    int p;
    cin >> p;
    s[p - 1] = '1' + j;
  }
  unordered_map<string, int> d;
  queue<string> q;
  d[s] = 0;
  q.push(s);
  while (q.size()) {
    s = q.front();
    q.pop();
    int x = d[s];
    if (s == "123456789") {
      cout << x << "\n";
      return 0;
    }
    int u = s.find('9');
    for (int v : g[u]) {
      swap(s[u], s[v]);
      if (d.emplace(s, x + 1).second) q.push(s);
      swap(s[u], s[v]);
    }
  }
  puts("-1");
}
