// Runs a Lua script with the libraries for text, and prints the error if it ends in one.

#include <stdio.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static const luaL_Reg LIBRARIES[] = {
    {LUA_GNAME, luaopen_base},
    {LUA_STRLIBNAME, luaopen_string},
    {LUA_TABLIBNAME, luaopen_table},
    {LUA_UTF8LIBNAME, luaopen_utf8},
};

static char script[1 << 16];

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (file == NULL) {
        fputs("usage: harness SCRIPT\n", stderr);
        return 2;
    }
    size_t length = fread(script, 1, sizeof script, file);
    fclose(file);

    lua_State *lua = luaL_newstate();
    for (size_t i = 0; i < sizeof LIBRARIES / sizeof *LIBRARIES; i++) {
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].func, 1);
        lua_pop(lua, 1);
    }
    // The chunk has a fixed name, so that no message depends on where the input lies.
    if (luaL_loadbuffer(lua, script, length, "=script") || lua_pcall(lua, 0, 0, 0)) {
        printf("error: %s\n", lua_tostring(lua, -1));
    }
    lua_close(lua);
    return 0;
}
