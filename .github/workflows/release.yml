name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: test "v$(cargo pkgid --locked flamewalk | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - run: rustup update stable
      - run: cargo xtask test
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: dist

  # Every system gets the one viewer that was tested above.
  build:
    needs: site
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, system: x86_64-linux, wheel: --zig --compatibility manylinux_2_28 }
          - { os: ubuntu-22.04-arm, system: aarch64-linux, wheel: --zig --compatibility manylinux_2_28 }
          - { os: macos-latest, system: aarch64-macos }
          - { os: macos-15-intel, system: x86_64-macos }
          - { os: windows-latest, system: x86_64-windows }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      FLAMEWALK_SITE: ${{ github.workspace }}/dist
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: site
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable
      - run: cargo xtask dist
      - run: cargo xtask wheel ${{ matrix.wheel }}
      - name: Open a trace with the binary and with the wheel
        run: |
          mkdir assets
          cp target/flamewalk-*.tar.gz target/wheels/*.whl assets
          tar -xzf assets/*.tar.gz -C target
          target/flamewalk-*/flamewalk top web/static/examples/query.json --limit 3
          pip install assets/*.whl
          flamewalk top web/static/examples/query.json --limit 3
          python -c "import flamewalk; assert len(flamewalk.read('web/static/examples/query.json').frames())"
      - uses: actions/upload-artifact@v4
        with:
          name: assets-${{ matrix.system }}
          path: assets

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: assets-*
          merge-multiple: true
          path: assets
      - run: gh release create "$GITHUB_REF_NAME" assets/* --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
