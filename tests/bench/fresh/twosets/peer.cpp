#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int main() {
  int n;
  cin >> n;
  int t = n * (n + 1) / 2;
  if (t % 2) {
    puts("0");
    return 0;
  }
  t /= 2;
  vector<vector<int>> dp(n, vector<int>(t + 1));
  dp[0][0] = 1;
  for (int i = 1; i < n; i++)
    for (int s = 0; s <= t; s++) {
      dp[i][s] = dp[i - 1][s];
      if (s >= i) (dp[i][s] += dp[i - 1][s - i]) %= 1000000007;
    }
  cout << dp[n - 1][t] << endl;
}
