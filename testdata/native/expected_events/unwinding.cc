#include <csetjmp>
#include <cstdio>
#include <stdexcept>

namespace shop {
struct Refusal {};
} // namespace shop

static void note(int step) { //? callers: Guard::~Guard, relay, Guard::~Guard, relay, main, main, main
    std::printf("%d\n", step);
}

struct Guard {
    ~Guard() { note(1); }
};

static int check(int n) {
//? function: (0) raised std::out_of_range{message="zero"}, (1) raised shop::Refusal{}, (2) = 2
    if (n == 0) throw std::out_of_range("zero");
    if (n == 1) throw shop::Refusal();
    return n;
}

static int guarded(int n) {
    Guard guard;
    return check(n);
}

static int relay(int n) { //? function: (0) raised std::out_of_range{message="zero"}, (1) = -1
    try {
        return guarded(n);
    } catch (const shop::Refusal &) {
        note(2); //? hits: 1
    } catch (...) {
        note(3); //? hits: 1
        throw;
    }
    return -1;
}

static std::jmp_buf start;

static void dive(int depth) { //? function: (0) abandoned, (1) abandoned; callers: dive, main
    if (depth == 0) std::longjmp(start, 1);
    dive(depth - 1);
    note(-1); //? hits: 0
}

int main() { //? function: () = 0
    for (int n = 0; n < 2; n++) {
        try {
            relay(n);
        } catch (const std::exception &) {
        }
    }
    note(check(2));
    if (setjmp(start) == 0) dive(1);
    note(4);
    note(5);
}
