s/a/A/

s/a/A/g

s/e/E/2

s/bob/Robert/I

s/\([0-9]*\)-\([0-9]*\)-\([0-9]*\)/\3.\2.\1/

s/\b\(\w\+\) \1\b/\1/

s/\w\+/\u&/g

s/.*/\U&/

s/<[^>]*>//g

s|/usr|/opt|g;s/:/\n/g

s/[[:space:]]\{2,\}/ /g

s/x*/-/g

s/apples\|pears/fruit/w /dev/stderr

y/abcé/xyzE/

/^$/d;/^#/d

/BEGIN/,/END/!d

0~3d

2,+2s/^/> /

0,/Bob/s//Rob/

1!G;h;$!d

H;$!d;x;s/\n/,/g

$!N;/^\(.*\)\n\1$/!P;D

:a;/\\$/{N;s/\\\n//;ba}

:a;s/\B[0-9]\{3\}\>/,&/;ta

s/Bob/B/;T;s/$/ !/

n;d

=

l 30

2i before

$a after

/notes/c changed

3z;F

1r text.txt

4q5

/END/Q

s/a/b

/a/{p

s/\(a/b/

b nowhere

k
