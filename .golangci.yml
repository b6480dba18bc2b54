version: "2"
run:
  build-tags: [bench, fleet, release, sites, soak]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - revive
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    # Imports go one way, as docs/architecture.md draws the layers. Each layer lists what
    # it may import of errand, so a new package is barred until it has a place.
    depguard:
      rules:
        product:
          files: ["**/internal/**", "!$test", "!**/internal/testkit/**"]
          deny:
            - {pkg: errand/internal/testkit, desc: the binary does not link test support}
            - {pkg: errand/internal/cli, desc: only main imports the command line}
        vocabulary:
          files: ["**/internal/{artifact,money,page,pattern,proc,secret,task,words}/*.go", "!$test"]
          list-mode: lax
          allow:
            - &money errand/internal/money
            - &page errand/internal/page
            - &pattern errand/internal/pattern
            - &proc errand/internal/proc
            - &secret errand/internal/secret
            - &words errand/internal/words
          deny:
            - {pkg: errand/, desc: the vocabulary imports only vocabulary}
        browser:
          files: ["**/internal/{browser,cdp,snapshot}/*.go", "!$test"]
          list-mode: lax
          allow: [*money, *page, *pattern, *proc, *secret, *words, errand/internal/cdp, errand/internal/snapshot]
          deny:
            - {pkg: errand/, desc: the browser knows nothing of tasks or agents}
        models:
          files: ["**/internal/{llm,meter}/*.go", "!$test"]
          list-mode: lax
          allow: [*money, *page, *pattern, *proc, *secret, *words, &artifact errand/internal/artifact, &meter errand/internal/meter]
          deny:
            - {pkg: errand/, desc: the meter and its clients know nothing of agents or the browser}
        agents:
          files: ["**/internal/{agent,judge,replay}/**", "!$test"]
          list-mode: lax
          allow: [*money, *page, *pattern, *proc, *secret, *words, *artifact, *meter, &task errand/internal/task,
            errand/internal/agent, errand/internal/llm, errand/internal/snapshot]
          deny:
            - {pkg: errand/, desc: "agents get observations and give actions, and never see the browser or the grader"}
        results:
          files: ["**/internal/{diagnose,gate,grade,loop,merge,report,stats}/*.go", "!$test"]
          list-mode: lax
          allow: [*money, *page, *pattern, *proc, *secret, *words, *artifact, *task,
            errand/internal/diagnose, errand/internal/gate, errand/internal/loop, errand/internal/stats]
          deny:
            - {pkg: errand/, desc: only the artifact leads from running to reporting}
        running:
          files: ["**/internal/{blob,fleet,runner}/*.go", "!$test"]
          list-mode: lax
          allow: [*money, *page, *pattern, *proc, *secret, *words, *artifact, *meter, *task,
            errand/internal/agent$, errand/internal/blob, errand/internal/browser, errand/internal/diagnose,
            errand/internal/grade, errand/internal/loop, errand/internal/runner, errand/internal/snapshot]
          deny:
            - {pkg: errand/, desc: "the step loop never knows which agent it runs, calls no model and writes no report"}
formatters:
  enable:
    - gofmt
