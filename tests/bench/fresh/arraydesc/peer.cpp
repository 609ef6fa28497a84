#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int dp[100001][102];
int main() {
  int n, m;
  scanf("%d %d", &n, &m);
  const ll P = 1e9 + 7;
  for (int i = 0; i < n; i++) {
    int x;
    scanf("%d", &x);
    for (int v = 1; v <= m; v++)
      if (!x || x == v) dp[i][v] = i ? ((ll)dp[i - 1][v - 1] + dp[i - 1][v] + dp[i - 1][v + 1]) % P : 1;
  }
  ll s = 0;
  for (int v = 1; v <= m; v++) s += dp[n - 1][v];
  printf("%lld\n", s % P);
}
