package helm

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	zeros       = `printf "%0[2]*[1]d" 0`
	placeholder = `printf "%[1]s" "generated"`
	certificate = `dict "Cert" "generated" "Key" "generated"`
)

// standIns maps each template function whose result differs from run to run to
// a fixed expression that takes the same arguments. Helm's engine accepts no
// functions from outside, so the calls are replaced in the templates' text.
// That also saves generating keys, which takes longer than all the rest.
var standIns = map[string]string{
	"randAlpha": zeros, "randAlphaNum": zeros, "randAscii": zeros, "randNumeric": zeros, "randBytes": zeros,
	"randInt": "min", "shuffle": "print",
	"uuidv4": `"00000000-0000-4000-8000-000000000000"`,
	"now":    `(toDate "2006-01-02" "2000-01-01")`,
	"bcrypt": placeholder, "htpasswd": placeholder, "encryptAES": placeholder, "genPrivateKey": placeholder,
	"genCA": certificate, "genCAWithKey": certificate, "buildCustomCert": certificate,
	"genSelfSignedCert": certificate, "genSelfSignedCertWithKey": certificate,
	"genSignedCert": certificate, "genSignedCertWithKey": certificate,
}

// standInForChance makes c render the same way every time.
func standInForChance(c *chart.Chart) {
	for _, template := range c.Templates {
		template.Data = withStandIns(template.Data)
	}
	standInWithin(c.Values)
	for _, sub := range c.Dependencies() {
		standInForChance(sub)
	}
}

// standInWithin covers the values that a chart passes to tpl.
func standInWithin(value any) any {
	switch v := value.(type) {
	case string:
		if strings.Contains(v, "{{") {
			return string(withStandIns([]byte(v)))
		}
	case map[string]any:
		for key := range v {
			v[key] = standInWithin(v[key])
		}
	case []any:
		for i := range v {
			v[i] = standInWithin(v[i])
		}
	}
	return value
}

func withStandIns(text []byte) []byte {
	if !mentionsChance(text) {
		return text
	}
	file := &parse.Tree{Mode: parse.SkipFuncCheck}
	definitions := map[string]*parse.Tree{}
	if _, err := file.Parse(string(text), "", "", definitions); err != nil {
		return text // the engine reports it, with the file's name
	}
	var calls []*parse.IdentifierNode
	for _, definition := range definitions {
		calls = appendChanceCalls(calls, definition.Root)
	}
	slices.SortFunc(calls, func(a, b *parse.IdentifierNode) int { return cmp.Compare(a.Pos, b.Pos) })
	var fixed []byte
	done := 0
	for _, call := range calls {
		fixed = append(append(fixed, text[done:call.Pos]...), standIns[call.Ident]...)
		done = int(call.Pos) + len(call.Ident)
	}
	return append(fixed, text[done:]...)
}

func mentionsChance(text []byte) bool {
	for name := range standIns {
		if bytes.Contains(text, []byte(name)) {
			return true
		}
	}
	return false
}

func appendChanceCalls(calls []*parse.IdentifierNode, node parse.Node) []*parse.IdentifierNode {
	var children []parse.Node
	switch n := node.(type) {
	case *parse.IdentifierNode:
		if standIns[n.Ident] != "" {
			return append(calls, n)
		}
	case *parse.ListNode:
		if n != nil {
			children = n.Nodes
		}
	case *parse.PipeNode:
		if n != nil {
			for _, command := range n.Cmds {
				children = append(children, command.Args...)
			}
		}
	case *parse.ActionNode:
		children = []parse.Node{n.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{n.Pipe}
	case *parse.ChainNode:
		children = []parse.Node{n.Node}
	case *parse.IfNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.RangeNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.WithNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	}
	for _, child := range children {
		calls = appendChanceCalls(calls, child)
	}
	return calls
}
