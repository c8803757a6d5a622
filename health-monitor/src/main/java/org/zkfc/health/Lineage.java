package org.zkfc.health;

/**
 * Names the history that an offset counts in, for data whose epoch does not: data from before the
 * first election. Offsets of unrelated histories say nothing about each other.
 *
 * @param parent the history that this one branched from; empty if none
 * @param branchedAt how much of {@code parent} it holds
 * @param contents for an operator who must choose, such as {@code 1001 keys}
 */
public record Lineage(String id, String parent, long branchedAt, String contents) {}
