#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
double dp[3002][3002];
int main() {
  int n, s;
  cin >> n >> s;
  for (int i = n; i >= 0; i--)
    for (int j = s; j >= 0; j--)
      if (i < n || j < s)
        dp[i][j] =
            (n * s + dp[i + 1][j] * (n - i) * j + dp[i][j + 1] * i * (s - j) + dp[i + 1][j + 1] * (n - i) * (s - j)) /
            (n * s - i * j);
  printf("%.4f\n", dp[0][0]);
}
