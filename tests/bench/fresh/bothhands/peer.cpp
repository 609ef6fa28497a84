#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int main() {
  int n, m;
  scanf("%d %d", &n, &m);
  vector<vector<pair<int, int>>> g(2 * n + 1);
  while (m--) {
    int u, v, w;
    scanf("%d %d %d", &u, &v, &w);
    g[u].push_back({v, w});
    g[v + n].push_back({u + n, w});
  }
  for (int i = 1; i <= n; i++) g[i].push_back({i + n, 0});
  vector<ll> d(2 * n + 1, 1e18);
  priority_queue<pair<ll, int>, vector<pair<ll, int>>, greater<>> q;
  q.push({d[1] = 0, 1});
  while (q.size()) {
    auto [t, u] = q.top();
    q.pop();
    if (t > d[u]) continue;
    for (auto [v, w] : g[u])
      if (t + w < d[v]) q.push({d[v] = t + w, v});
  }
  for (int i = 2; i <= n; i++) printf("%lld%c", d[i + n] < 1e18 ? d[i + n] : -1, " \n"[i == n]);
}
