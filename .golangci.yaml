version: "2"
run:
  build-tags: [e2e]
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        schemas:
          files: ["${base-path}/schemas/**", "!**/schemas/internal/**", "!$test"]
          deny:
            - {pkg: github.com/farrier-io/farrier/patchers, desc: imports run one way}
            - {pkg: github.com/farrier-io/farrier/server, desc: imports run one way}
            - {pkg: github.com/farrier-io/farrier/cmd, desc: imports run one way}
        patchers:
          files: ["${base-path}/patchers/**"]
          deny:
            - {pkg: github.com/farrier-io/farrier/server, desc: imports run one way}
            - {pkg: github.com/farrier-io/farrier/cmd, desc: imports run one way}
        server:
          files: ["${base-path}/server/**"]
          deny:
            - {pkg: github.com/farrier-io/farrier/cmd, desc: imports run one way}
        admission:
          files: ["**/podadmission/**", "**/patchers/pods/**", "!$test"]
          deny:
            - {pkg: github.com/farrier-io/farrier/patchers/manifests, desc: a webhook reads no repository}
        release:
          files: ["**/internal/release/**", "**/internal/finding/**", "**/internal/catalog/**", "!$test"]
          deny:
            - {pkg: github.com/farrier-io/farrier/patchers/internal/installer, desc: every stage rests on this}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/resolve, desc: every stage rests on this}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/rules, desc: every stage rests on this}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/write, desc: every stage rests on this}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/render, desc: every stage rests on this}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/judge, desc: every stage rests on this}
        resolve:
          files: ["**/internal/resolve/**", "!$test"]
          deny:
            - {pkg: github.com/farrier-io/farrier/patchers/internal/installer, desc: it comes before that stage}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/rules, desc: it comes before that stage}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/write, desc: it comes before that stage}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/render, desc: it comes before that stage}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/judge, desc: it comes before that stage}
        rules:
          files: ["**/internal/rules/**", "**/internal/placement/**", "**/internal/write/**", "**/internal/render/**", "!$test"]
          deny:
            - {pkg: github.com/farrier-io/farrier/patchers/internal/installer, desc: it sees only the neutral release}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/build, desc: it sees only the neutral release}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/judge, desc: it sees only the neutral release}
        judge:
          files: ["**/internal/judge/**", "!$test"]
          deny:
            - {pkg: github.com/farrier-io/farrier/patchers/internal/installer, desc: it sees only the neutral release}
            - {pkg: github.com/farrier-io/farrier/patchers/internal/build, desc: it sees only the neutral release}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
