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
    # Imports go one way. docs/architecture.md draws the layers.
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
          allow: [errand/internal/money, errand/internal/page, errand/internal/pattern, errand/internal/secret, errand/internal/words]
          deny:
            - {pkg: errand/internal, desc: the vocabulary imports only vocabulary}
        browser:
          files: ["**/internal/{browser,cdp,snapshot}/*.go", "!$test"]
          list-mode: lax
          allow: [errand/internal/cdp, errand/internal/page, errand/internal/pattern, errand/internal/proc, errand/internal/secret, errand/internal/snapshot, errand/internal/words]
          deny:
            - {pkg: errand/internal, desc: the browser knows nothing of tasks or agents}
        agents:
          files: ["**/internal/{agent,judge,llm,meter,replay}/**", "!$test"]
          deny:
            - {pkg: errand/internal/browser, desc: agents get observations and give actions}
            - {pkg: errand/internal/cdp, desc: agents get observations and give actions}
            - {pkg: errand/internal/grade, desc: agents never see the assertions}
            - {pkg: errand/internal/runner, desc: there is one step loop}
            - {pkg: errand/internal/report, desc: only the artifact leads from running to reporting}
        runner:
          files: ["**/internal/runner/*.go", "!$test"]
          deny:
            - {pkg: errand/internal/agent/, desc: the step loop never knows which agent it runs}
            - {pkg: errand/internal/llm, desc: the step loop calls no model}
            - {pkg: errand/internal/report, desc: only the artifact leads from running to reporting}
        reporting:
          files: ["**/internal/{diagnose,gate,merge,report,stats}/*.go", "!$test"]
          deny:
            - {pkg: errand/internal/agent, desc: only the artifact leads from running to reporting}
            - {pkg: errand/internal/browser, desc: only the artifact leads from running to reporting}
            - {pkg: errand/internal/meter, desc: only the artifact leads from running to reporting}
            - {pkg: errand/internal/runner, desc: only the artifact leads from running to reporting}
formatters:
  enable:
    - gofmt
