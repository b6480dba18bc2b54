package pattern

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, url string
		want         bool
	}{
		{"**/cart", "https://a.test/shop/cart", true},
		{"**/cart", "https://a.test/cart/", false},
		{"**/cart/**", "https://a.test/cart/", true},
		{"/cart", "https://a.test/cart", false},
		{"https://a.test/*", "https://a.test/x?y=1", true},
		{"https://a.test/*", "https://a.test/x/y", false},
		{"**/p?", "https://a.test/p/", true},
		{"**/p?", "https://a.test/p", false},
		{"**/a.b", "https://a.test/aXb", false},
		{"**/[a]+(b){1}|$", "https://a.test/[a]+(b){1}|$", true},
		{"**/Cart", "https://a.test/cart", false},
		{"**/café au lait", "https://a.test/caf%C3%A9%20au%20lait", true},
		{"**/caf%C3%A9", "https://a.test/caf%C3%A9", true},
		{"**to=a@b.test", "https://a.test/?to=a%40b.test", true},
		{"**/a/b", "https://a.test/a%2Fb", false},
		{strings.Repeat("**a", 60) + "b", strings.Repeat("a", 2000), false},
	} {
		if got := Match(c.pattern, c.url); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.url, got)
		}
	}
}

func TestWhole(t *testing.T) {
	for pattern, want := range map[string]bool{
		"**": true, "**pay**": true, "https://a.test/": true, "*://a.test/**": true, "http**": true, "about:blank": true,
		"*/**/cart": true, "*//a.test/": true, "https://a.test*": true, "https://a.test": false, "*pay**": false, "checkout**": false,
		"/cart": false, "*/cart": false, "*pay*": false, "a.test/**": false, "localhost:3000/**": false,
	} {
		if got := Whole(pattern); got != want {
			t.Errorf("Whole(%q) = %v", pattern, got)
		}
	}
}

func TestHost(t *testing.T) {
	allowed := []string{"Shop.test", "*.pay.test", "bücher.test", "localhost:3000", "[::1]"}
	for host, want := range map[string]bool{
		"shop.test": true, "SHOP.test.": true, "shop.test:8443": true, "www.shop.test": false, "myshop.test": false,
		"a.pay.test": true, "a.b.pay.test": true, "pay.test": false, "repay.test": false, "a.pay.test.other.test": false,
		"xn--bcher-kva.test": true, "localhost": true, "localhost:3000": true, "localhost:3001": false,
		"::1": true, "[::1]:80": true, "": false,
	} {
		if got := Host(allowed, host); got != want {
			t.Errorf("Host(%q) = %v", host, got)
		}
	}
}

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Shop.test:443/100%": "https://shop.test", "http://shop.test:443?a": "http://shop.test:443",
		"http://u:p@[::1]:81/": "http://[::1]:81", `http://a.test\@b.test/`: "http://a.test",
		"about:blank": "", "file:///x": "", "/path": "", "/go?to=http://a.test": "", "http://": "",
	} {
		if got := Origin(address); got != want {
			t.Errorf("Origin(%q) = %q, want %q", address, got, want)
		}
	}
}

// byDefinition is the rule as the manual states it, at exponential cost.
func byDefinition(p, s []rune) bool {
	switch {
	case len(p) == 0:
		return len(s) == 0
	case len(p) > 1 && p[0] == '*' && p[1] == '*':
		return byDefinition(p[2:], s) || len(s) > 0 && byDefinition(p, s[1:])
	case p[0] == '*':
		return byDefinition(p[1:], s) || len(s) > 0 && s[0] != '/' && byDefinition(p, s[1:])
	}
	return len(s) > 0 && (p[0] == '?' || p[0] == s[0]) && byDefinition(p[1:], s[1:])
}

func FuzzMatch(f *testing.F) {
	f.Add("**/a*?", "x:/é/ab\n")
	f.Add("***[", "a/[")
	f.Add("\xff*", "%ff")
	f.Fuzz(func(t *testing.T, pattern, url string) {
		got := Match(pattern, url)
		if len(pattern) > 12 || len(url) > 16 || !utf8.ValidString(pattern) {
			return
		}
		p := []rune(pattern)
		if want := byDefinition(p, []rune(url)) || byDefinition(p, []rune(readable(url))); got != want {
			t.Errorf("Match(%q, %q) = %v", pattern, url, got)
		}
	})
}
