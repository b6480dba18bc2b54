package errandtest

import (
	"bytes"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

var portsTried atomic.Int32

// FreePort is for a program that must be told its port. It stays below those that
// systems hand out, where a connection could take it before the program does, and
// never gives the same one twice.
func FreePort(t testing.TB) string {
	for range 100 {
		port := strconv.Itoa(20_000 + (os.Getpid()*64+int(portsTried.Add(1)))%12_000)
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			_ = l.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return ""
}

// WantNowhere fails the test if any file under dir has one of the texts, or is named so.
func WantNowhere(t testing.TB, dir string, texts ...string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(dir + "/" + name)
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) || strings.Contains(name, text) {
				t.Errorf("%s holds %q", name, text)
			}
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
