#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int w[19][19], dp[1 << 19][19];
int main() {
  int n;
  scanf("%d", &n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) scanf("%d", &w[i][j]);
  memset(dp, 63, sizeof(dp[0]) << n);
  dp[1][0] = 0;
  for (int m = 1; m < 1 << n; m += 2)
    for (int i = 0; i < n; i++)
      if (dp[m][i] < 1e9)
        for (int j = 0; j < n; j++)
          if (!(m >> j & 1) && w[i][j]) dp[m | 1 << j][j] = min(dp[m | 1 << j][j], dp[m][i] + w[i][j]);
  int b = 1e9;
  for (int i = 1; i < n; i++)
    if (w[i][0]) b = min(b, dp[(1 << n) - 1][i] + w[i][0]);
  printf("%d\n", b < 1e9 ? b : -1);
}
