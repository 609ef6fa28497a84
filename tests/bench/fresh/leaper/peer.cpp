#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int d[1000][1000];
int main() {
  int n, m;
  scanf("%d %d", &n, &m);
  vector<pair<int, int>> v;
  for (int a = -n; a <= n; a++)
    for (int b = -n; b <= n; b++)
      if (a * a + b * b == m) v.push_back({a, b});
  memset(d, -1, sizeof d);
  d[0][0] = 0;
  queue<pair<int, int>> q;
  q.push({0, 0});
  while (q.size()) {
    auto [r, c] = q.front();
    q.pop();
    for (auto [a, b] : v) {
      int y = r + a, x = c + b;
      if (y < 0 || x < 0 || y >= n || x >= n || d[y][x] >= 0) continue;
      d[y][x] = d[r][c] + 1;
      q.push({y, x});
    }
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) printf("%d%c", d[i][j], " \n"[j == n - 1]);
}
