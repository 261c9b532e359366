import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests/browser",
  forbidOnly: true,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: { viewport: { width: 1350, height: 800 } },
  projects: [
    {
      name: "chromium",
      testIgnore: "firefox.spec.js",
      use: {
        launchOptions: {
          executablePath: process.env.CHROMIUM,
          // The page must need no other host, and Chromium would look up some of its own.
          args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        },
      },
    },
    {
      name: "firefox",
      testMatch: "firefox.spec.js",
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.FIREFOX, firefoxUserPrefs: { "network.dns.disabled": true } },
      },
    },
  ],
});
