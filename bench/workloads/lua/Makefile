# Builds Lua as a static library, and main.c with it.

OBJECTS := $(patsubst %.c,%.o,$(wildcard library/*.c))
CPPFLAGS += -Ilibrary -MMD -MP
LDLIBS += -lm

main: main.o liblua.a

liblua.a: $(OBJECTS)
	$(AR) rcs $@ $^

-include main.d $(OBJECTS:.o=.d)
