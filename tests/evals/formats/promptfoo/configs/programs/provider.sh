case "$3" in *'"say":"error"'*) exit 1 ;; esac
printf ' %s \n' "$1"
