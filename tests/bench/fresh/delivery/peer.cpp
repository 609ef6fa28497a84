#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
char g[1001][1002];
int D[1000][1000][5][4], dx[] = {1, -1, 0, 0}, dy[] = {0, 0, 1, -1};
int main() {
  int n, m, k = 0;
  scanf("%d %d", &n, &m);
  queue<array<int, 4>> q;
  for (int i = 0; i < n; i++) {
    scanf("%s", g[i]);
    for (int j = 0; j < m; j++) {
      if (g[i][j] == 'S') q.push({i, j, 4, 0}), D[i][j][4][0] = 1;
      if (g[i][j] == 'C') g[i][j] = ++k;
    }
  }
  while (q.size()) {
    auto [x, y, p, s] = q.front();
    q.pop();
    int t = D[x][y][p][s];
    if (s == 3) {
      printf("%d\n", t - 1);
      return 0;
    }
    for (int d = 0; d < 4; d++) {
      int a = x + dx[d], b = y + dy[d];
      if (d == p || a < 0 || b < 0 || a >= n || b >= m || g[a][b] == '#') continue;
      int u = s | (g[a][b] < 3 ? g[a][b] : 0);
      if (!D[a][b][d][u]) D[a][b][d][u] = t + 1, q.push({a, b, d, u});
    }
  }
  puts("-1");
}
