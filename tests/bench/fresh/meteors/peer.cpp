#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int T[604][604], D[604][604], dx[] = {1, -1, 0, 0, 0}, dy[] = {0, 0, 1, -1, 0};
int main() {
  int m;
  scanf("%d", &m);
  memset(T, 63, sizeof T);
  memset(D, -1, sizeof D);
  while (m--) {
    int x, y, t;
    scanf("%d %d %d", &x, &y, &t);
    for (int d = 0; d < 5; d++) {
      int a = x + dx[d], b = y + dy[d];
      if (a >= 0 && b >= 0) T[a][b] = min(T[a][b], t);
    }
  }
  queue<pair<int, int>> q;
  if (T[0][0] > 0) q.push({0, 0}), D[0][0] = 0;
  while (q.size()) {
    auto [x, y] = q.front();
    q.pop();
    if (T[x][y] > 1e9) {
      printf("%d\n", D[x][y]);
      return 0;
    }
    for (int d = 0; d < 4; d++) {
      int a = x + dx[d], b = y + dy[d];
      if (a >= 0 && b >= 0 && D[a][b] < 0 && D[x][y] + 1 < T[a][b]) D[a][b] = D[x][y] + 1, q.push({a, b});
    }
  }
  puts("-1");
}
