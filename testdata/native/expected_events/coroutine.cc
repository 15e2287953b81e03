#include <coroutine>

struct Task {
    struct promise_type {
        Task get_return_object() { return {}; } //? function: () = null
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};

static int step(int n) { return n + 1; } //? function: (1) = 2; callers: main

static Task count(int &total) {
    total = step(total);
    co_return;
}

int main() {
    int total = 1;
    count(total);
    return total != 2;
}
