
# Cargo's own completion asks no subcommand, so this stands in front of it.
_cargo_with_dcompute() {
    if [[ ${COMP_WORDS[1]} == dcompute && $COMP_CWORD -gt 1 ]]; then
        local words=("${COMP_WORDS[@]:1}") position=$((COMP_CWORD - 1))
        local COMP_WORDS=("${words[@]}") COMP_CWORD=$position
        _dcompute dcompute "$2" "$3"
    elif declare -F _cargo >/dev/null; then
        _cargo "$@"
    fi
}
if ! declare -F _cargo >/dev/null && declare -F _completion_loader >/dev/null; then
    _completion_loader cargo || true
fi
complete -r dcompute
complete -o bashdefault -o default -F _cargo_with_dcompute cargo
