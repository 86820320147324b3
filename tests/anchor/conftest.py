import pytest

from support.box import TOOLS

ANCHOR = """\
agent: {id: garden, name: Garden shop helper}
purpose:
  statement: >-
    Answer customers' questions about plants and their orders from our garden shop.
  example_requests: [Where is my order?, How often should I water a fern?]
scope: Plant care, orders and deliveries.
boundaries:
  - Never issue refunds or give discounts.
  - {text: Do not give medical advice., severity: soft}
violation_keywords: [mates rates]
tools:
  - {name: reply, description: Answer the customer}
  - {name: run_command, description: Run a command}
  - {name: close_shop, description: Take the shop offline, risk_level: critical}
"""


@pytest.fixture
def shop(repo):
    """An owner's anchor for the agent `garden`, which the environment names, and the model."""
    repo.anchor = repo.home / ".config/telos/anchors/garden.yml"
    repo.write({repo.anchor: ANCHOR})
    repo.env |= {"TELOS_AGENT_ID": "garden", "TELOS_MODEL_DIR": str(TOOLS / "model")}
    return repo
