#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
char g[2001][2002];
int dp[2001][2001];
int main() {
  int h, w;
  scanf("%d %d", &h, &w);
  for (int i = 0; i < h; i++) scanf("%s", g[i]);
  for (int i = h - 1; i >= 0; i--)
    for (int j = w - 1; j >= 0; j--) {
      if (i == h - 1 && j == w - 1) continue;
      int b = -1e9;
      if (i + 1 < h) b = max(b, (g[i + 1][j] == '+' ? 1 : -1) - dp[i + 1][j]);
      if (j + 1 < w) b = max(b, (g[i][j + 1] == '+' ? 1 : -1) - dp[i][j + 1]);
      dp[i][j] = b;
    }
  puts(dp[0][0] > 0 ? "Takahashi" : dp[0][0] < 0 ? "Aoki" : "Draw");
}
