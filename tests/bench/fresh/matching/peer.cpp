#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int a[21][21], dp[1 << 21];
int main() {
  int n;
  cin >> n;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) cin >> a[i][j];
  dp[0] = 1;
  for (int s = 0; s + 1 < 1 << n; s++) {
    int i = __builtin_popcount(s);
    for (int j = 0; j < n; j++)
      if (a[i][j] && !(s >> j & 1)) (dp[s | 1 << j] += dp[s]) %= 1000000007;
  }
  cout << dp[(1 << n) - 1] << endl;
}
