#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
short D[200][200][200];
bool bad(int a, int b, int x, int y) { return x == y || (x == b && y == a); }
int main() {
  int w, h, n;
  while (cin >> w >> h >> n && n) {
    string g[16];
    getline(cin, g[0]);
    int id[16][16], k = 0, s[3], t[3];
    vector<int> e[200];
    for (int i = 0; i < h; i++) {
      getline(cin, g[i]);
      for (int j = 0; j < w; j++) {
        char c = g[i][j];
        if (c == '#') continue;
        if (islower(c)) s[c - 'a'] = k;
        if (isupper(c)) t[c - 'A'] = k;
        id[i][j] = k++;
      }
    }
    int dx[] = {0, 1, -1, 0, 0}, dy[] = {0, 0, 0, 1, -1};
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++)
        if (g[i][j] != '#')
          for (int d = 0; d < 5; d++)
            if (g[i + dx[d]][j + dy[d]] != '#') e[id[i][j]].push_back(id[i + dx[d]][j + dy[d]]);
    for (int i = n; i < 3; i++) e[k] = {k}, s[i] = t[i] = k++;
    memset(D, -1, sizeof D);
    queue<array<int, 3>> q;
    q.push({s[0], s[1], s[2]});
    D[s[0]][s[1]][s[2]] = 0;
    while (q.size() && D[t[0]][t[1]][t[2]] < 0) {
      auto [a, b, c] = q.front();
      q.pop();
      for (int x : e[a])
        for (int y : e[b])
          if (!bad(a, b, x, y))
            for (int z : e[c])
              if (!bad(a, c, x, z) && !bad(b, c, y, z) && D[x][y][z] < 0)
                D[x][y][z] = D[a][b][c] + 1, q.push({x, y, z});
    }
    printf("%d\n", D[t[0]][t[1]][t[2]]);
  }
}
