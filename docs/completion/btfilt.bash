# bash completion for btfilt

_btfilt() {
	local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} choices
	# Bash splits --flag=value into three words.
	if [[ $word == = ]]; then
		word=
	elif [[ $flag == = ]]; then
		flag=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	case $flag in
	--format) choices='auto text thrift sanitizer json folded summary github groups junit sarif pprof flamegraph' ;;
	--weight) choices='samples cpu alloc_objects alloc_space inuse_objects inuse_space' ;;
	--as) choices='addr2line llvm-symbolizer' ;;
	--color) choices='auto always never' ;;
	--fail-on) choices='crash new unresolved crash,unresolved new,unresolved' ;;
	--pid) choices=$(ps -A -o pid= 2>/dev/null) ;;
	--context | --source-prefix | --signature-ignore)
		compopt +o default
		return
		;;
	*)
		[[ $word == -* ]] || return 0 # bash goes on to offer files
		choices='--as --exe --debug-dir --map --pid --format --weight --short --no-demangle --no-functions --context
			--source-prefix --signature-ignore --color --baseline --fail-on --quiet --verbose --version --help'
		;;
	esac
	compopt +o default
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _btfilt btfilt
