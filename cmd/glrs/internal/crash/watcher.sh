# $1 is glrs. $2, if given, resets the modes of a terminal that is in raw mode.
# Descriptor 3 has the runtime's report, 4 the session's id and 5 the debug log.
trap '' TTOU
IFS= read -r first <&3
if [ $# -gt 1 ]; then
	stty icanon echo isig iexten opost icrnl ixon
	# The first line went to the screen that this leaves.
	printf '%s%s\n' "$2" "$first"
fi
report=$(cat <&3)
[ -n "$first$report" ] || exit
session=$(head -n 1 <&4)
printf '%s\n' "$(tail -n 200 <&5)" "$first" "$report" | "$1" crash-report "$session" >&2 2>/dev/null
