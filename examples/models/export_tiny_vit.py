"""Export tiny_vit.onnx: a convolutional stem and two attention blocks, with seeded random weights.

The shipped file was made with PyTorch 1.13.
"""

from pathlib import Path

import torch
from torch import nn

WIDTH = 32
HEADS = 4


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.project = nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        batch, tokens, width = x.shape
        qkv = self.qkv(self.attention_norm(x)).reshape(batch, tokens, 3, HEADS, width // HEADS)
        query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind(0)
        weights = (query @ key.transpose(-2, -1) * (WIDTH // HEADS) ** -0.5).softmax(dim=-1)
        x = x + self.project((weights @ value).transpose(1, 2).reshape(batch, tokens, width))
        return x + self.mlp(x)


class TinyVit(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.ZeroPad2d(1), nn.Conv2d(3, 16, 3, stride=2), nn.Hardswish(), nn.Conv2d(16, WIDTH, 4, stride=4)
        )
        self.class_token = nn.Parameter(torch.randn(1, 1, WIDTH))
        self.blocks = nn.Sequential(Block(), Block())
        self.head = nn.Linear(WIDTH, 10)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        patches = self.stem(image).flatten(2).transpose(1, 2)
        tokens = torch.cat([self.class_token.expand(image.shape[0], -1, -1), patches], dim=1)
        return self.head(self.blocks(tokens)[:, 0])


def main() -> None:
    torch.manual_seed(0)
    torch.onnx.export(
        TinyVit().eval(),
        (torch.randn(2, 3, 32, 32),),
        str(Path(__file__).with_name("tiny_vit.onnx")),
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {0: "batch"}, "logits": {0: "batch"}},
        opset_version=17,
    )


if __name__ == "__main__":
    main()
