# Cuts a module down to its own functions and the metadata that they need. With the standard
# library's, one C++ or Rust file takes megabytes. What is left need not compile.

function want(line, node) {
    while (match(line, /![0-9]+/)) {
        node = substr(line, RSTART, RLENGTH)
        line = substr(line, RSTART + RLENGTH)
        if (!(node in wanted)) queue[wanted[node] = ++count] = node
    }
}

/^define / { is_library = /@"?_Z(N?K?S[at]|N[0-9]*(core|std|alloc|hashbrown|__gnu_cxx|testing|_\$LT))/ && !/CreateTest|call_once/ }
is_library { is_library = !/^}/; next }
/^;|^$|^![a-z]|= comdat |= !DISubprogram\(/ || /^declare / && !/test_main/ { next }
/DICompileUnit\(/ { print; next }
/^![0-9]/ { nodes[$1] = $0; next }
{ print; want($0) }

END {
    for (at = 1; at <= count; at++) {
        if (!(queue[at] in nodes)) continue
        print nodes[queue[at]]
        want(nodes[queue[at]])
    }
}
