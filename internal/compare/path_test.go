package compare

import (
	"strings"
	"testing"

	"example.com/hubd/internal/model"
)

func TestUpgradePath(t *testing.T) {
	entry := func(version, replaces, skipRange string, skips ...string) model.ChannelEntry {
		return model.ChannelEntry{Version: version, Bundle: "w" + version, Replaces: replaces, SkipRange: skipRange, Skips: skips}
	}
	withdrawn := func(e model.ChannelEntry) model.ChannelEntry { e.Withdrawn = true; return e }
	first := entry("1.0.0", "", "")
	other := model.Channel{Entries: []model.ChannelEntry{entry("0.9.0", "", "")}}
	for name, tc := range map[string]struct {
		entries      []model.ChannelEntry // head first
		from, v0, v1 string               // "!" ends a path that stops short
	}{
		"at the head":     {[]model.ChannelEntry{first}, "1.0.0", "", ""},
		"replaces":        {[]model.ChannelEntry{entry("3.0.0", "w2.0.0", ""), entry("2.0.0", "w1.0.0", ""), first}, "1.0.0", "2.0.0 3.0.0", "2.0.0 3.0.0"},
		"range":           {[]model.ChannelEntry{entry("3.0.0", "w2.0.0", "<3.0.0"), entry("2.0.0", "w1.0.0", ""), first}, "0.1.0", "3.0.0", "3.0.0"},
		"skips":           {[]model.ChannelEntry{entry("3.0.0", "w1.0.0", "", "w2.0.0"), entry("2.0.0", "w1.0.0", ""), first}, "2.0.0", "3.0.0", "3.0.0"},
		"other channel":   {[]model.ChannelEntry{entry("2.0.0", "w0.9.0", "")}, "0.9.0", "2.0.0", "2.0.0"},
		"stranded":        {[]model.ChannelEntry{entry("3.0.0", "", "not a range"), first}, "1.0.0", "!", "!"},
		"off the chain":   {[]model.ChannelEntry{entry("3.0.0", "", "", "w2.0.0"), entry("2.0.0", "w1.0.0", ""), first}, "1.0.0", "!", "2.0.0 3.0.0"},
		"head is lower":   {[]model.ChannelEntry{entry("0.5.0", "w1.0.0", ""), first}, "1.0.0", "0.5.0", "!"},
		"via a withdrawn": {[]model.ChannelEntry{entry("3.0.0", "w2.0.0", ""), withdrawn(entry("2.0.0", "w1.0.0", "")), first}, "1.0.0", "!", "!"},
		"from withdrawn":  {[]model.ChannelEntry{entry("2.0.0", "w1.0.0", ""), withdrawn(first)}, "1.0.0", "2.0.0", "2.0.0"},
		"cycle":           {[]model.ChannelEntry{entry("2.0.0", "w1.0.0", ""), entry("1.0.0", "w2.0.0", "")}, "1.0.0", "2.0.0", "2.0.0"},
	} {
		paths := UpgradePath(model.Channel{Name: "stable", Head: tc.entries[0].Version, Entries: tc.entries}, tc.from, other)
		text := func(p Path) string {
			if p.ReachesHead != (p.Reason == "") {
				t.Errorf("%s: %+v", name, p)
			}
			return strings.Join(p.Steps, " ") + map[bool]string{false: "!"}[p.ReachesHead]
		}
		if text(paths.V0) != tc.v0 || text(paths.V1) != tc.v1 {
			t.Errorf("%s: want %q and %q, got %+v", name, tc.v0, tc.v1, paths)
		}
	}
}
