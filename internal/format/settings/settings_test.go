package settings

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

func TestParse(t *testing.T) {
	const text = `sources:
  - name: community
    url: HTTPS://git.example.com/operators.git
    kind: Git
    path: ./operators/
    ref: 4.10
    interval: 5m
    auth: {username: bot, password: "file:secrets/bot"}
  - {name: local, url: ./bundles}
takedown: [local/olm/widget@1.0.0]
`
	want := &File{
		Sources: []model.Source{
			{
				Name: "community", URL: "https://git.example.com/operators.git", Kind: model.KindGit, Path: "operators", Ref: "4.10",
				Interval: model.Duration(5 * time.Minute), Auth: &model.Auth{Username: "bot", Password: "file:/etc/hubd/secrets/bot"}, Curated: true,
			},
			{Name: "local", URL: "/etc/hubd/bundles", Curated: true},
		},
		Takedown: []model.Takedown{{Ref: model.Ref{Source: "local", Method: model.MethodOLM, Name: "widget"}, Version: "1.0.0"}},
	}
	for _, saved := range []string{text, "\uFEFF---\r\n" + strings.ReplaceAll(text, "\n", "\r\n")} {
		got, problems := Parse("s.yaml", []byte(saved), "/etc/hubd")
		if diff := cmp.Diff(want, got); diff != "" || problems != nil {
			t.Error(problems, diff)
		}
	}
}

func TestAWrongFileIsRefusedWithItsLine(t *testing.T) {
	const first = "sources:\n- {name: a, url: ./a}\n"
	for text, want := range map[string]string{
		"":                                                      "s.yaml: the file is empty",
		"sources:\n":                                            "s.yaml:1: sources: missing",
		"source: []\n":                                          `s.yaml:1: source: unknown field (did you mean "sources"?)`,
		first + "- name: b\n  url: [\n":                         "s.yaml:4: not valid YAML",
		first + "- name: b\n  ulr: ./b\n":                       `s.yaml:4: sources[1].ulr: unknown field (did you mean "url"?)`,
		first + "- name: b\n":                                   "s.yaml:3: sources[1].url: missing",
		first + "- {name: A, url: ./b}\n":                       "s.yaml:3: sources[1].name: A is already the name of the source on line 2",
		first + "- {name: b/c, url: ./b}\n":                     `s.yaml:3: sources[1].name: "b/c" cannot be a name`,
		first + "- {name: b, url: ., kind: hlem}\n":             `did you mean "helm"?`,
		first + "- {name: b, url: ., path: ../x}\n":             "path: it must stay inside the source",
		first + "- {name: b, url: ., interval: 10}\n":           `interval: "10" is not a duration`,
		first + "- {name: b, url: 'git@example.com:a/b.git'}\n": "SSH is not supported",
		first + "- {name: b, url: 'https://me:hunter2@example.com'}\n": "must not hold a login",
		first + "- name: b\n  url: .\n  auth:\n    token: hunter2\n":   "s.yaml:6: sources[1].auth.token: write env:NAME",
		first + "- name: b\n  url: .\n  auth: hunter2\n":               "s.yaml:5: sources[1].auth: expected fields",
		first + "split: [widget]\n":                                    `s.yaml:3: split[0]: "widget" is not a package ref`,
	} {
		_, problems := Parse("s.yaml", []byte(text), "/")
		if len(problems) != 1 || !strings.Contains(problems[0].Error(), want) || strings.Contains(problems[0].Error(), "hunter2") {
			t.Errorf("%q\n got %v\nwant %s", text, problems, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("sources:\n- ~\n- {name: a, url: ./a, auth: {token: 'file:x'}}\njoin: [[a/olm/b]]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, problems := Parse("s.yaml", data, "/")
		if problems != nil {
			return
		}
		for _, source := range file.Sources {
			if !model.ValidName(source.Name) || source.URL == "" {
				t.Errorf("accepted %+v", source)
			}
		}
	})
}
