#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
bool win[1000001];
int main() {
  int n, k;
  scanf("%d %d", &n, &k);
  vector<int> a(n);
  for (int& x : a) scanf("%d", &x);
  for (int i = 1; i <= k; i++)
    for (int x : a)
      if (x <= i && !win[i - x]) win[i] = 1;
  puts(win[k] ? "First" : "Second");
}
