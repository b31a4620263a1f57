package channel

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// Parse reads a channel file. A bad optional field is left out, with a warning.
// A bad release is left out, with a problem that is no warning. Where nothing
// can be used, the file is nil and the first problem is the likeliest cause.
func Parse(path string, data []byte) (*File, []model.Problem) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, []model.Problem{model.AsProblem(err, model.CodeInvalidYAML, path)}
	}
	// These parts are decoded one by one, so that each can fail alone.
	var parts struct {
		Releases *yamldoc.Node `json:"releases"`
		Install  *yamldoc.Node `json:"install"`
		File
	}
	f := &parts.File
	head := checker{path: path, node: root}
	head.decode(&parts)
	head.checkHeader(f)
	template := checker{path: path, node: parts.Install, field: "install"}
	if template.decode(&f.Install); len(template.problems) == 0 {
		template.checkInstall(f.Install)
	}
	switch {
	case parts.Releases != nil:
		head.decodeAt("releases", new([]*yamldoc.Node))
	case len(f.Install.Methods()) == 0:
		head.fail("", "there is no way to install the operator", "add releases, or a top-level install")
	}
	if fatal := slices.Concat(template.problems, head.problems); len(fatal) > 0 {
		return nil, slices.Concat(fatal, head.warnings, template.warnings)
	}

	head.dropBadFields(f)
	problems := slices.Concat(head.warnings, template.warnings)
	if parts.Releases != nil {
		problems = append(problems, f.readReleases(path, yamldoc.Items(parts.Releases))...)
	}
	return f, problems
}

func (f *File) readReleases(path string, nodes []*yamldoc.Node) (problems []model.Problem) {
	f.Releases = make([]Release, 0, len(nodes))
	lines := map[string]int{}
	for i, node := range nodes {
		if yamldoc.IsNull(node) {
			continue
		}
		c := checker{path: path, node: node, field: fmt.Sprintf("releases[%d]", i)}
		r := Release{Line: node.Line}
		if c.decode(&r); len(c.problems) == 0 {
			c.checkRelease(&r, f.Install)
		}
		if first, taken := lines[r.Version]; taken {
			c.failWith(model.CodeDuplicateVersion, "version", fmt.Sprintf("%s is already listed on line %d", r.Version, first), "list each version once")
		}
		if problems = append(append(problems, c.problems...), c.warnings...); len(c.problems) == 0 {
			lines[r.Version] = r.Line
			f.Releases = append(f.Releases, r)
		}
	}
	return problems
}

// A checker gathers the problems of one part of a file.
type checker struct {
	path     string
	node     *yamldoc.Node
	field    string          // the part's place in the file
	problems []model.Problem // each costs the part
	warnings []model.Problem
}

func (c *checker) decode(target any) { c.decodeAt("", target) }

func (c *checker) decodeAt(field string, target any) {
	for _, p := range yamldoc.DecodeStrict(c.path, yamldoc.Get(c.node, keys(field)...), target) {
		// The message starts with the field, as in "install.helm.chart: …".
		subject, detail, _ := strings.Cut(p.Message, ": ")
		if subject == "the document" {
			subject = ""
		}
		p.Message = cmp.Or(strings.Trim(c.name(field)+"."+subject, "."), "the document") + ": " + detail
		if subject == "" || c.isDecisive(subject, p) {
			c.problems = append(c.problems, p)
		} else {
			c.warnings = append(c.warnings, p.AsWarning())
		}
	}
}

// decisive matches the fields that say what is offered, and to whom. To go on
// without one of them could offer the wrong thing.
var decisive = regexp.MustCompile(`(?i)^(apiVersion|kind|name|releases|releases\[\d+\]\.(version|channels.*)|(releases\[\d+\]\.)?install(\.\w+` +
	`(\.(url|path|sha256|tags|repository|chart|version|bundle|catalogImage|package))?)?)$`)

// isDecisive judges an unknown field by the one that was probably meant, if that is missing.
func (c *checker) isDecisive(field string, p model.Problem) bool {
	if p.Code == model.CodeUnknownField {
		_, meant, suggested := strings.Cut(p.Fix, `"`)
		field = field[:strings.LastIndex(field, ".")+1] + strings.TrimSuffix(meant, `"?`)
		if !suggested || yamldoc.Get(c.node, keys(field)...) != nil {
			return false
		}
	}
	return decisive.MatchString(c.name(field))
}

func keys(field string) []string {
	return strings.FieldsFunc(field, func(r rune) bool { return r == '.' })
}

func (c *checker) name(field string) string { return strings.Trim(c.field+"."+field, ".") }

func (c *checker) fail(field, message, fix string) {
	c.failWith(model.CodeInvalidField, field, message, fix)
}

func (c *checker) failWith(code model.Code, field, message, fix string) {
	c.problems = append(c.problems, c.problem(code, field, message, fix))
}

func (c *checker) warn(field, message, fix string) {
	c.warnings = append(c.warnings, c.problem(model.CodeInvalidField, field, message, fix).AsWarning())
}

// problem points at field, or at the nearest one above it that is written.
func (c *checker) problem(code model.Code, field, message, fix string) model.Problem {
	node := c.node
	for _, key := range keys(field) {
		if below := yamldoc.Get(node, key); below != nil {
			node = below
		}
	}
	if name := c.name(field); name != "" {
		message = name + ": " + message
	}
	return yamldoc.At(node, model.Problem{Code: code, Path: c.path, Message: message, Fix: fix})
}
