package source

import "testing"

func TestAMemoForgetsOnlyWhatIsOld(t *testing.T) {
	for keep, want := range map[int]int{0: 10, 2: 11} {
		memo, computed := Memo[int, int]{Keep: keep}, 0
		get := func(key int) {
			if got, _ := memo.Get(key, func() (int, error) { computed++; return -key, nil }); got != -key {
				t.Errorf("%d gives %d", key, got)
			}
		}
		for key := range 10 {
			get(key)
			get(0) // always recent
		}
		if get(1); computed != want {
			t.Errorf("keeping %d, it computed %d values, want %d", keep, computed, want)
		}
	}
}
