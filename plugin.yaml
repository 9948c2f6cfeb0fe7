name: agentwebsearch
version: 0.1.0
description: "Web search, page reading and cited research from your own machine. No API key."
kind: standalone
requires_hermes: ">=0.19.0"
provides_tools:
  - agent_web_search
  - agent_web_read
  - agent_web_research
  - kagi_enriched_search
provides_web_providers:
  - agentwebsearch
  - agy
  - agy-oauth
  - gemini
  - kagi
  - codex
  - brave_api
