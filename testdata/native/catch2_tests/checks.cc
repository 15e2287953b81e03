// Tests beside the code that they test, for both versions of Catch2.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <ostream>
#include <stdexcept>

int total(int count) {
    if (count < 0) throw std::invalid_argument("negative");
    return count > 10 ? count * 9 : count * 10;
}

enum class Size { Small, Large };
std::ostream& operator<<(std::ostream& out, Size) { return out << total(0); }

static void expect_linear(int count) { CHECK(total(count) == count * 10); }

TEST_CASE("passes") { expect_linear(1); }
TEST_CASE("check goes on") { expect_linear(11), total(2); }
TEST_CASE("require stops") {
    REQUIRE(total(11) == 110);
    total(2);
}
TEST_CASE("throws") { CHECK(total(-1) == 0); }
TEST_CASE("is described") { CHECK(Size::Small == Size::Large); }
TEST_CASE("should fail", "[!shouldfail]") { expect_linear(11); }
TEST_CASE("should fail, and does not", "[!shouldfail]") { expect_linear(1); }
TEST_CASE("may fail", "[!mayfail]") { expect_linear(11); }
TEST_CASE("sections") {
    SECTION("few") { expect_linear(1); }
    SECTION("many") { expect_linear(11); }
}
TEST_CASE("generates") { expect_linear(GENERATE(3, 4)); }

struct Till {
    int price = total(5);
};
TEST_CASE_METHOD(Till, "has a fixture") { CHECK(price == 50); }
TEMPLATE_TEST_CASE("sizes", "", char, short) { expect_linear(sizeof(TestType)); }

#ifdef SKIP
TEST_CASE("skips") { SKIP(); }
TEST_CASE("twin", "[first]") { expect_linear(6); }
TEST_CASE("twin", "[second]") { expect_linear(12); }
#endif

TEST_CASE("crashes", "[.]") { total(7), std::abort(); }
