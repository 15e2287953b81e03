#include <gtest/gtest.h>

struct Box {
    int n;
    bool operator==(const Box&) const = default;
};

int size(int n) { return n; }

std::ostream& operator<<(std::ostream& out, const Box& box) { return out << size(box.n); }

TEST(Box, Compares) {
    EXPECT_EQ(Box{1}, Box{2}) << Box{3};
    size(4);
}

TEST(Box, ShowsItItself) { std::ostringstream() << Box{5}; }
