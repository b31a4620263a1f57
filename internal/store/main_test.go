package store

import (
	"os"
	"testing"

	"example.com/hubd/internal/store/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
