#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
bool seen[301][300][300];
int main() {
  vector<string> g;
  string s;
  while (cin >> s) g.push_back(s);
  int n = g.size();
  auto wall = [&](int r, int c, int t) { return r >= t && g[r - t][c] == '#'; };
  queue<array<int, 3>> q;
  q.push({n - 1, 0, 0});
  while (q.size()) {
    auto [r, c, t] = q.front();
    q.pop();
    if (r == 0 && c == n - 1) {
      puts("1");
      return 0;
    }
    for (int y = r - 1; y <= r + 1; y++)
      for (int x = c - 1; x <= c + 1; x++) {
        int u = min(t + 1, n);
        if (y < 0 || x < 0 || y >= n || x >= n || wall(y, x, t) || wall(y, x, u) || seen[u][y][x]) continue;
        seen[u][y][x] = 1;
        q.push({y, x, u});
      }
  }
  puts("0");
}
