package pgtest

import "testing"

func TestMain(m *testing.M) { Main(m) }

func TestEachDatabaseIsEmpty(t *testing.T) {
	for range 2 {
		if err := execute(t.Context(), URL(t), "CREATE TABLE widgets (name text)"); err != nil {
			t.Fatal(err)
		}
	}
}
