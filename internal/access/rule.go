package access

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const anyone = "anyone"

// selfChosen are standard claims that people can often set as they like.
var selfChosen = []string{"name", "given_name", "family_name", "middle_name", "nickname", "preferred_username", "profile", "picture", "website"}

// A Rule says who may sign in: those with a value in a claim, or anyone.
type Rule struct{ claim, value string }

// ParseRule reads "CLAIM=VALUE", "email=*@DOMAIN" or "anyone".
func ParseRule(text string) (Rule, error) {
	claim, value, _ := strings.Cut(text, "=")
	r := Rule{strings.TrimSpace(claim), strings.TrimSpace(value)}
	literal := r.value
	if r.claim == "email" {
		r.value = lowerASCII(r.value)
		literal = strings.Replace(r.value, "*@", "x@", 1)
	}
	mailbox, domain, _ := strings.Cut(literal, "@")
	switch {
	case strings.TrimSpace(text) == anyone:
		return Rule{}, nil
	case r.claim == "" || r.value == "":
		return r, fmt.Errorf("%q is not a rule such as groups=platform, email=*@example.com or anyone", text)
	case slices.Contains(selfChosen, r.claim):
		return r, fmt.Errorf("%q would let in whoever picks that %s; use email, sub or groups", text, r.claim)
	case strings.Contains(literal, "*") || strings.Index(r.value, "*") > 0:
		return r, fmt.Errorf("%q: the only pattern is email=*@DOMAIN", text)
	case r.claim == "email" && (mailbox == "" || domain == ""):
		return r, fmt.Errorf("%q names no address; for a whole domain, write email=*@example.com", text)
	}
	return r, nil
}

func (r Rule) String() string {
	if r.claim == "" {
		return anyone
	}
	return r.claim + "=" + r.value
}

// claims are what the provider says of a person.
type claims map[string]any

func (c claims) text(name string) string {
	text, _ := c[name].(string)
	return text
}

// verifiedEmail is empty where anyone could have typed the address in.
func (c claims) verifiedEmail() string {
	if verified := c["email_verified"]; verified != true && verified != "true" {
		return ""
	}
	return lowerASCII(c.text("email"))
}

func (r Rule) admits(c claims) bool {
	switch r.claim {
	case "":
		return true
	case "email":
		if domain, whole := strings.CutPrefix(r.value, "*"); whole {
			return strings.HasSuffix(c.verifiedEmail(), domain)
		}
		return c.verifiedEmail() == r.value
	}
	values, isList := c[r.claim].([]any)
	if !isList {
		values = []any{c[r.claim]}
	}
	return slices.ContainsFunc(values, func(value any) bool {
		return value == r.value || value == true && r.value == "true"
	})
}

// lowerASCII does not turn look-alikes, such as the Kelvin sign, into letters.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, s)
}
