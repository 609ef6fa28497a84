#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
char g[300][305];
int id[300][300];
bool seen[128][300][300];
int dr[] = {1, -1, 0, 0}, dc[] = {0, 0, 1, -1};
int main() {
  int w, h, k = 0;
  scanf("%d %d", &w, &h);
  queue<array<int, 4>> q;
  for (int i = 0; i < h; i++) {
    scanf("%s", g[i]);
    for (int j = 0; j < w; j++) {
      if (g[i][j] == 'X') id[i][j] = 1 << k++;
      if (g[i][j] == 'S') q.push({i, j, 0, 0}), seen[0][i][j] = 1;
    }
  }
  while (q.size()) {
    auto [r, c, m, d] = q.front();
    q.pop();
    if (g[r][c] == 'E' && m == (1 << k) - 1) {
      printf("%d\n", d);
      return 0;
    }
    for (int i = 0; i < 4; i++) {
      int y = r + dr[i], x = c + dc[i];
      if (g[y][x] == '#' || y < 0 || x < 0 || y >= h || x >= w) continue;
      int v = m | id[y][x];
      if (!seen[v][y][x]) seen[v][y][x] = 1, q.push({y, x, v, d + 1});
    }
  }
  puts("-1");
}
