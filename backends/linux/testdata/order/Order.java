import java.awt.*;
import java.awt.event.*;
import java.util.Arrays;
import javax.swing.*;
import javax.swing.table.AbstractTableModel;
import javax.swing.text.JTextComponent;

/** The order form in Swing. */
public class Order {
  static void log(String key, Object value) {
    System.out.println(key + "=" + value);
  }

  static JButton button(String name, Runnable action) {
    JButton button = new JButton(name);
    button.addActionListener(e -> {
      log("pressed", name);
      action.run();
    });
    return button;
  }

  static <T extends JTextComponent> T logged(String name, T field) {
    field.addCaretListener(e -> log(name, field.getText()));
    return field;
  }

  static JPanel labelled(String name, JComponent field) {
    JLabel label = new JLabel(name);
    label.setLabelFor(field);
    JPanel row = new JPanel(new GridLayout(1, 2));
    row.add(label);
    row.add(field);
    return row;
  }

  static void ask(JFrame window) {
    JDialog dialog = new JDialog(window, "Question", true);
    dialog.add(button("Yes", dialog::dispose));
    dialog.setBounds(400, 300, 200, 100);
    dialog.setVisible(true);
  }

  static void openTwin() {
    JFrame twin = new JFrame("Order");
    twin.add(button("Other", () -> {}));
    twin.addWindowListener(new WindowAdapter() {
      public void windowClosing(WindowEvent e) {
        log("closed", "twin");
      }
    });
    twin.setBounds(500, 200, 200, 100);
    twin.setVisible(true);
  }

  static void cover(JFrame window, JButton go) {
    JLayeredPane layers = window.getLayeredPane();
    JButton undo = button("Undo", () -> {});
    undo.addActionListener(e -> undo.setVisible(false));
    Rectangle area = SwingUtilities.convertRectangle(go.getParent(), go.getBounds(), layers);
    area.grow(3, 3);
    undo.setBounds(area);
    layers.add(undo, JLayeredPane.POPUP_LAYER);
  }

  static JTable stock() {
    JTable table = new JTable(new AbstractTableModel() {
      public int getRowCount() {
        return 40;
      }

      public int getColumnCount() {
        return 3;
      }

      public String getColumnName(int column) {
        return column == 0 ? "Code" : column == 1 ? "Title" : "Week " + column;
      }

      public Object getValueAt(int row, int column) {
        return getColumnName(column) + " " + row;
      }
    });
    table.setAutoResizeMode(JTable.AUTO_RESIZE_OFF);
    table.getSelectionModel().addListSelectionListener(e -> log("Stock", Arrays.toString(table.getSelectedRows())));
    return table;
  }

  static void show() {
    JFrame window = new JFrame("Order");
    JMenu tools = new JMenu("Tools");
    tools.add("Count").addActionListener(e -> log("pressed", "Count"));
    window.setJMenuBar(new JMenuBar());
    window.getJMenuBar().add(tools);

    JSpinner amount = new JSpinner(new SpinnerNumberModel(0, 0, 999, 1));
    logged("Amount", ((JSpinner.DefaultEditor) amount.getEditor()).getTextField());
    JComboBox<String> size = new JComboBox<>(new String[] {"Small", "Medium", "Large"});
    size.addActionListener(e -> log("Size", size.getSelectedItem()));
    JCheckBox urgent = new JCheckBox("Urgent");
    urgent.addActionListener(e -> log("Urgent", urgent.isSelected() ? "on" : ""));
    JButton go = button("Go", () -> {});
    JButton stop = button("Stop", () -> {});
    stop.setEnabled(false);
    JPanel buttons = new JPanel();
    buttons.add(go);
    buttons.add(stop);
    buttons.add(button("Ask", () -> ask(window)));
    buttons.add(button("Twin", Order::openTwin));
    buttons.add(button("Notify", () -> cover(window, go)));

    JPanel form = new JPanel(new GridLayout(0, 1));
    form.add(labelled("Name", logged("Name", new JTextField())));
    form.add(labelled("PIN", logged("PIN", new JPasswordField())));
    form.add(labelled("Amount", amount));
    form.add(labelled("Size", size));
    form.add(urgent);
    form.add(buttons);
    window.add(form, BorderLayout.NORTH);
    window.add(new JScrollPane(stock()));
    window.setBounds(300, 100, 600, 560);
    window.setVisible(true);
  }

  public static void main(String[] args) {
    SwingUtilities.invokeLater(Order::show);
  }
}
