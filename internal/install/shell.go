package install

import (
	"regexp"
	"strings"
	"unicode"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9@%+:,./_-][A-Za-z0-9@%+:,./_=-]*$`)

// quote returns text as one shell word. Characters that cannot be seen are
// replaced: pasted into a terminal, they would act before any shell read them.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	visible := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	return "'" + strings.ReplaceAll(visible, "'", `'\''`) + "'"
}

// command returns the shell's line for a program with these arguments.
func command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

// continued joins the parts of one command, each on a line of its own.
func continued(parts ...string) string { return strings.Join(parts, " \\\n  ") }

// inOrder joins commands so that each runs only if the one before succeeded.
func inOrder(commands ...string) string { return strings.Join(commands, " &&\n") }

// withInput gives a command objects on its standard input. The quoted marker
// stops all expansion, and no line of a YAML mapping is a bare word.
func withInput(line string, objects ...object) string {
	return line + " <<'EOF'\n" + toYAML(objects...) + "EOF"
}

func apply(objects ...object) string {
	return withInput("kubectl apply --server-side --filename -", objects...)
}

func createNamespace(name string) Step {
	return Step{
		Title:   "Create the namespace " + name,
		Command: command("kubectl", "get", "namespace", name) + " >/dev/null 2>&1 ||\n  " + command("kubectl", "create", "namespace", name),
	}
}
