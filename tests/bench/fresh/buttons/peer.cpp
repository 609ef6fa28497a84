#include <bits/stdc++.h>
using namespace std;
typedef long long ll;
int main() {
  int T;
  scanf("%d", &T);
  while (T--) {
    int n, t;
    scanf("%d %d", &n, &t);
    vector<int> b(n), d(3601, -1);
    for (int& x : b) scanf("%d", &x);
    queue<int> q;
    q.push(0);
    d[0] = 0;
    while (q.size()) {
      int u = q.front();
      q.pop();
      for (int x : b) {
        int v = max(0, min(3600, u + x));
        if (d[v] < 0) d[v] = d[u] + 1, q.push(v);
      }
    }
    int v = t;
    while (d[v] < 0) v++;
    printf("%d %d\n", d[v], v - t);
  }
}
