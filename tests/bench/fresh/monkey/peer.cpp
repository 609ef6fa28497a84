#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int a[500][500];
bool seen[500][500][31];
int dr[] = {1, -1, 0, 0, 1, 1, -1, -1, 2, 2, -2, -2}, dc[] = {0, 0, 1, -1, 2, -2, 2, -2, 1, -1, 1, -1};
int main() {
  int k, w, h;
  scanf("%d %d %d", &k, &w, &h);
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) scanf("%d", &a[i][j]);
  queue<array<int, 4>> q;
  q.push({0, 0, 0, 0});
  seen[0][0][0] = 1;
  while (q.size()) {
    auto [r, c, u, d] = q.front();
    q.pop();
    if (r == h - 1 && c == w - 1) {
      printf("%d\n", d);
      return 0;
    }
    for (int i = 0; i < (u < k ? 12 : 4); i++) {
      int y = r + dr[i], x = c + dc[i], v = u + (i >= 4);
      if (y < 0 || x < 0 || y >= h || x >= w || a[y][x] || seen[y][x][v]) continue;
      seen[y][x][v] = 1;
      q.push({y, x, v, d + 1});
    }
  }
  puts("-1");
}
