#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int main() {
  int t;
  scanf("%d", &t);
  while (t--) {
    int n, m;
    scanf("%d %d", &n, &m);
    vector<vector<pair<int, int>>> g(n);
    while (m--) {
      int u, v, w;
      scanf("%d %d %d", &u, &v, &w);
      u--;
      v--;
      g[u].push_back({v, w});
      g[v].push_back({u, w});
    }
    vector<int> s(n);
    for (int& x : s) scanf("%d", &x);
    vector<vector<ll>> d(n, vector<ll>(1001, 1e18));
    priority_queue<tuple<ll, int, int>, vector<tuple<ll, int, int>>, greater<>> q;
    q.push({d[0][s[0]] = 0, 0, s[0]});
    while (q.size()) {
      auto [x, u, b] = q.top();
      q.pop();
      if (x > d[u][b]) continue;
      if (u == n - 1) {
        printf("%lld\n", x);
        break;
      }
      for (auto [v, w] : g[u]) {
        int c = min(b, s[v]);
        ll y = x + (ll)w * b;
        if (y < d[v][c]) q.push({d[v][c] = y, v, c});
      }
    }
  }
}
