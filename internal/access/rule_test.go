package access

import (
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	verified := func(email string) claims { return claims{"email": email, "email_verified": true} }
	for _, c := range []struct {
		rule   string
		claims claims
		want   bool
	}{
		{"anyone", claims{}, true},
		{"email=Ada@Example.com", verified("ada@EXAMPLE.com"), true},
		{"email=ada@example.com", verified("nada@example.com"), false},
		{"email=ada@example.com", claims{"email": "ada@example.com"}, false},
		{"email=ada@example.com", claims{"email": "ada@example.com", "email_verified": false}, false},
		{"email=ada@example.com", claims{"email": "ada@example.com", "email_verified": "false"}, false},
		{"email=ada@example.com", claims{"email": "ada@example.com", "email_verified": "true"}, true},
		{"email=ada@example.com", claims{"email": "ada@example.com", "email_verified": []any{true}}, false},
		{"email=kim@example.com", verified("\u212Aim@example.com"), false},
		{" email = *@example.com ", verified("ada@example.com"), true},
		{"email=*@example.com", verified("ada@other-example.com"), false},
		{"email=*@example.com", verified("ada@sub.example.com"), false},
		{"email=*@example.com", verified("ada@example.com.example.org"), false},
		{"email=*@example.com", claims{"email": "ada@example.com"}, false},
		{"groups=platform", claims{"groups": []any{"web", map[string]any{}, "platform"}}, true},
		{"groups=platform", claims{"groups": "platform"}, true},
		{"groups=platform", claims{"groups": []any{"Platform", "platform-guests"}}, false},
		{"groups=platform", claims{"roles": []any{"platform"}}, false},
		{"groups=cn=platform", claims{"groups": []any{"cn=platform"}}, true},
		{"https://example.com/staff=true", claims{"https://example.com/staff": true}, true},
		{"staff=true", claims{"staff": false}, false},
	} {
		rule, err := ParseRule(c.rule)
		if err != nil || rule.admits(c.claims) != c.want {
			t.Errorf("%q for %v: want %v (error: %v)", c.rule, c.claims, c.want, err)
		}
	}
}

func TestRulesThatWouldMisleadAreRefused(t *testing.T) {
	for text, why := range map[string]string{
		"":                       "not a rule",
		"=":                      "not a rule",
		"groups=":                "not a rule",
		"ada@example.com":        "not a rule",
		"email=example.com":      "whole domain",
		"email=@example.com":     "whole domain",
		"email=*@":               "whole domain",
		"email=*":                "only pattern",
		"email=*example.com":     "only pattern",
		"email=a*@example.com":   "only pattern",
		"email=*@*.example.com":  "only pattern",
		"groups=*":               "only pattern",
		"preferred_username=ada": "whoever picks",
	} {
		if _, err := ParseRule(text); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%q: got %v, want an error with %q", text, err, why)
		}
	}
}

func FuzzRule(f *testing.F) {
	f.Add("email=*@example.com")
	f.Add(" groups = a=b")
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := ParseRule(text)
		if err != nil {
			return
		}
		if again, err := ParseRule(rule.String()); err != nil || again != rule {
			t.Errorf("%q is written as %q, which reads as %q (%v)", text, rule, again, err)
		}
		if rule.admits(claims{}) != (strings.TrimSpace(text) == anyone) {
			t.Errorf("%q is wrong about someone of whom nothing is known", text)
		}
	})
}
