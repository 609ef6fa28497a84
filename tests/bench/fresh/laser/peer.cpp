#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
char g[2001][2002];
int D[2000][2000][4], dx[] = {1, 0, -1, 0}, dy[] = {0, 1, 0, -1};
int main() {
  int w, h;
  scanf("%d %d", &w, &h);
  vector<pair<int, int>> c;
  for (int i = 0; i < h; i++) {
    scanf("%s", g[i]);
    for (int j = 0; j < w; j++) {
      if (g[i][j] == 'C') c.push_back({i, j});
      fill(D[i][j], D[i][j] + 4, 1e9);
    }
  }
  deque<array<int, 4>> q;
  for (int d = 0; d < 4; d++) D[c[0].first][c[0].second][d] = 0, q.push_back({c[0].first, c[0].second, d, 0});
  while (q.size()) {
    auto [x, y, d, t] = q.front();
    q.pop_front();
    if (t > D[x][y][d]) continue;
    if (make_pair(x, y) == c[1]) {
      printf("%d\n", t);
      return 0;
    }
    int a = x + dx[d], b = y + dy[d];
    if (a >= 0 && b >= 0 && a < h && b < w && g[a][b] != '*' && D[a][b][d] > t)
      D[a][b][d] = t, q.push_front({a, b, d, t});
    for (int e : {(d + 1) % 4, (d + 3) % 4})
      if (D[x][y][e] > t + 1) D[x][y][e] = t + 1, q.push_back({x, y, e, t + 1});
  }
  puts("-1");
}
