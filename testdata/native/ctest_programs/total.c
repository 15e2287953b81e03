int total(int count) { return count * (count > 10 ? 9 : 10); }
