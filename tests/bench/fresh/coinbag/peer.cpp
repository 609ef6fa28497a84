#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
double dp[251][251][251];
int main() {
  int t, a, b, c;
  scanf("%d %d %d %d", &t, &a, &b, &c);
  for (int i = t - 1; i >= a; i--)
    for (int j = t - 1; j >= b; j--)
      for (int k = t - 1; k >= c; k--)
        dp[i][j][k] = 1 + (i * dp[i + 1][j][k] + j * dp[i][j + 1][k] + k * dp[i][j][k + 1]) / (i + j + k);
  printf("%.6f\n", dp[a][b][c]);
}
