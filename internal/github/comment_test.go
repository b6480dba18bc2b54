package github

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/artifact"
	"errand/internal/testkit/githubfake"
	"errand/internal/testkit/must"
)

func say(t *testing.T, env map[string]string, key, text string) error {
	return Comment(t.Context(), func(name string) string { return env[name] }, key, text)
}

func TestOneCommentForEachKeyIsKeptUpToDate(t *testing.T) {
	const others = 200 // Two full pages.
	for _, token := range []string{githubfake.JobToken, githubfake.PersonalToken} {
		hub := githubfake.Start(t)
		const copied = "<!-- errand: -->\nSomeone pasted this."
		for range others {
			hub.Say(copied)
		}
		env := hub.Env(token)
		env["GITHUB_SERVER_URL"], env["GITHUB_RUN_ID"] = "https://git.example.com", "7"
		must.OK(t, errors.Join(say(t, env, "", "first"), say(t, env, "a --> b", "keyed"), say(t, env, "", "second")))
		comments := hub.Comments()
		if len(comments) != others+2 || comments[0].Body != copied {
			t.Fatalf("%s: %d comments, the first of them %q", token, len(comments), comments[0].Body)
		}
		if got := comments[others].Body; !strings.Contains(got, "second") || !strings.Contains(got, "(https://git.example.com/example/shop/actions/runs/7)") {
			t.Errorf("%s: the comment is %q", token, got)
		}
		if got := comments[others+1].Body; !strings.Contains(got, "keyed") || strings.Count(got, "-->") != 1 {
			t.Errorf("%s: the keyed comment is %q", token, got)
		}
	}
}

func TestWhyNoCommentWasWritten(t *testing.T) {
	push := filepath.Join(t.TempDir(), "push.json")
	must.OK(t, artifact.WriteFile(push, []byte(`{"ref": "refs/heads/main"}`)))
	hub := githubfake.Start(t)
	for _, c := range []struct{ name, value, want string }{
		{"GITHUB_TOKEN", githubfake.ReadOnlyToken, ErrReadOnly.Error()},
		{"GITHUB_TOKEN", githubfake.LimitedToken, "rate limit"},
		{"GITHUB_TOKEN", "expired", "Bad credentials"},
		{"GITHUB_TOKEN", "", "needs GITHUB_TOKEN"},
		{"GITHUB_REPOSITORY", "example/other", "404"},
		{"GITHUB_EVENT_PATH", push, ErrNoPullRequest.Error()},
		{"GITHUB_EVENT_PATH", push + ".gone", "GITHUB_EVENT_PATH"},
	} {
		env := hub.Env(githubfake.JobToken)
		env[c.name] = c.value
		if err := say(t, env, "", "text"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s=%s the error is %v, want %q", c.name, c.value, err, c.want)
		}
	}
	if comments := hub.Comments(); len(comments) > 0 {
		t.Errorf("comments were written: %v", comments)
	}
}
